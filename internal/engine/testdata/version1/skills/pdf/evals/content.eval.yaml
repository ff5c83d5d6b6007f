judge: {model: fast, effort: low}
defaults:
  fixtures: [table.csv]
  expect:
    - file-contains: {path: out.txt, contains: two}
    - tool-called: write_file
    - judge: writes the table
    - judge: is brief
cases:
  - {name: in a folder, task: Go., follow_ups: [Again.], trials: 2}
  - {name: in the repository, task: Go., workspace: repo}
