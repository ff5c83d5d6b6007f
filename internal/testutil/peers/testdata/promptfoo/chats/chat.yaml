- role: system
  content: |
    You sort {{word | length}} letters.
- role: user
  content: '{{word}}'
