"""What passes to and from the data worker. All of it is plain and immutable, and none of it refers to a node."""
