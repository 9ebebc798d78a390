# Has every key that version 3 added to a policy.
renames:
  noisy: loud
