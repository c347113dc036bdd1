"""Which invocations exist, when each may start, and what each is given. No I/O."""
