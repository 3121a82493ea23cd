package trace

// SpendSearchBudget leaves a Builder as a long trace of deep graphs would.
func SpendSearchBudget(b *Builder) { b.spent = 1 << 60 }
