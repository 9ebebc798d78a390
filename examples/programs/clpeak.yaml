# Gates each kernel of an installed program, and two of the rates that it prints.
- suite_name: clpeak
  command: [clpeak, --global-bandwidth, --use-event-timer]
  figures:
    - {name: float, pattern: 'float +: (\S+)', unit: GB/s, better: higher}
    - {name: float16, pattern: 'float16 +: (\S+)', unit: GB/s, better: higher}
