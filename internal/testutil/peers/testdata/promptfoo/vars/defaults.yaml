vars: {b: default}
assert:
  - {type: not-contains, value: bad}
