a: bad
n: [1, 2.0]
