# yaml-language-server: $schema=../../../schema/eval.schema.json
name: tickets
cases:
  - name: a double charge is urgent
    task: You charged my card twice for order 1001.
    expect:
      - json-subset: {queue: billing, urgent: true}
      - judge: the summary says that the customer was charged twice

  - name: a late parcel can wait
    task: My parcel is two days late.
    expect:
      - json-subset: {queue: shipping, urgent: false}
