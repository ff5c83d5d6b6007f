# Hooks for https://pre-commit.com. None calls a model. docs/upkeep.md says how to use them.
- id: evals-check
  name: evals have no mistakes
  entry: evals check
  <<: &whole-repository
    language: golang
    pass_filenames: false
    always_run: true
- id: evals-run
  name: the evals pass
  entry: evals hook run
  <<: *whole-repository
- id: evals-triggers
  name: skills trigger accurately
  entry: evals hook triggers
  <<: *whole-repository
- id: evals-coverage
  name: skills are covered
  entry: evals hook coverage
  <<: *whole-repository
- id: evals-regression
  name: nothing fails that passed in the baseline
  entry: evals hook run
  <<: *whole-repository
- id: evals-drift
  name: evals are in step with what they cover
  entry: evals hook drift
  <<: *whole-repository
