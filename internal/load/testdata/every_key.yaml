$schema: eval.schema.json
name: café
description: For readers.
agent: clerk
trigger: manual
judge: {model: fast, effort: low}
inputs: [./src/**]
defaults:
  tags: [money]
  timeout: 30s
  fixtures: [data.csv]
  expect: &polite
    - not-contains: no
cases:
  - name: talks
    description: For readers.
    task: |
      One.

        Two.
    tags: [slow, money]
    timeout: 2m
    trials: 3
    pass_rate: 60%
    threshold: 0.5
    workspace: repo
    fixtures:
      - {path: in/b.csv, from: data.csv}
      - {path: note.txt, content: hi}
    expect_first:
      - contains: first
    follow_ups:
      - Go on.
      - task: And?
        expect:
          - contains: third
          - judge: is brief
    expect:
      - tool-called: find
      - judge: is kind
        weight: 2
  - task: Convert  this PDF
    should_trigger: false
    skip: true
    _meta: {generated: true, by: a tool}
    expect: *polite
