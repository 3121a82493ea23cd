module example.com/genms

go 1.26.0
