import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Random;

/** Drives the H2 database from three threads, each with a table of its own. */
public class Bank {
    public static void main(String[] args) throws Exception {
        try (Connection keepOpen = DriverManager.getConnection("jdbc:h2:mem:bank")) {
            Thread[] tellers = new Thread[3];
            for (int i = 0; i < tellers.length; i++) {
                int teller = i;
                keepOpen.createStatement().execute("create table a" + i + "(id int primary key, name varchar(40), balance bigint)");
                tellers[i] = new Thread(() -> serve(teller), "teller" + i);
            }
            for (Thread t : tellers) t.start();
            for (Thread t : tellers) t.join();
        }
    }

    static void serve(int teller) {
        Random random = new Random(teller);
        try (Connection c = DriverManager.getConnection("jdbc:h2:mem:bank")) {
            PreparedStatement insert = c.prepareStatement("insert into a" + teller + " values(?, ?, 100)");
            PreparedStatement update = c.prepareStatement("update a" + teller + " set balance = balance + ? where id = ?");
            for (int id = 0; id < 6_000; id++) {
                insert.setInt(1, id);
                insert.setString(2, ("holder " + random.nextLong()).repeat(2).substring(0, 36));
                insert.execute();
                if (id % 2 == 0) {
                    update.setInt(1, random.nextInt(50));
                    update.setInt(2, random.nextInt(id + 1));
                    update.execute();
                }
            }
            ResultSet sum = c.createStatement().executeQuery("select sum(balance) from a" + teller);
            sum.next();
            System.out.println(sum.getLong(1));
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
