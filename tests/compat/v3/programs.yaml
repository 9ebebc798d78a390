# Has every key of a command.
- suite_name: speak
  command: [sh, -c, 'echo "rate: $RATE, size: {n}"']
  axes: {n: [3, 4]}
  env: {RATE: "{2 * n}"}
  figures:
    - {name: rate, pattern: 'rate: (\d+)', unit: items/s, better: higher}
    - {name: size, pattern: 'size: (\d+)', unit: items, better: lower}
