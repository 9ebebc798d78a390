# Has every key of version 1.
threshold: 4%
enqueue_threshold: 900%
main_branch: main
rules:
  - {case: ^noisy, device: box, mute: true, reason: it shares its bus}
  - {metric: hits, threshold: 1%}
