# The dates and levels that any logger writes. Each source's own prefixes are in its folder, and
# gpuforensics-rules(5) describes the notation.
log_formats:
  levels:
    debug: [DEBUG, TRACE]
    info: [INFO]
    warning: [WARNING, WARN]
    error: [ERROR]
    fatal: [CRITICAL, FATAL]

  # A word in an inferred prefix is a host at once if it is this like one. Any other needs evidence.
  host_names:
    - '^(?:HOST_\d+|\d{1,3}(?:\.\d{1,3}){3}|ip(?:-\d{1,3}){4}(?:\.[a-z0-9.-]+)?)$'
    - '^(?:[a-z0-9]+-)*(?:gpu|node|host|nid|cn|dgx|hgx|compute)(?:-[a-z0-9]+)*-?\d{2,}(?:(?:\.[a-z][a-z0-9-]*){2,})?$'

prefixes:
  - id: prefix.logger.date
    layer: logger
    form: '{time}{:| >>|}'
    examples:
      - {line: '2026-03-04 10:15:02,120 text', expect: {time: '2026-03-04T10:15:02.120', message: text}}
      - {line: '2026/03/04 10:15:02 >> text', expect: {message: text}}

  - id: prefix.logger.bracketed_date
    layer: logger
    form: '[{time}{ {text}|}]{:|}'
    examples:
      - {line: '[2025-03-27 06:41:02 DP1 TP0] text', expect: {time: '2025-03-27T06:41:02', rank: '', message: text}}

  # Container runtimes and CI services put one in front of every line.
  - id: prefix.logger.date_with_zone
    layer: carrier
    form: ['{zoned_time} ', '[{zoned_time}] ']
    examples:
      - {line: '2026-03-04T10:15:02.1234567Z 3: text', expect: {time: '2026-03-04T10:15:02.123456Z', task: 3, message: text}}
      - {line: '[2026-03-04T10:15:02.120Z]   File', expect: {message: '  File'}}

  - id: prefix.logger.level
    layer: logger
    form: ['{level} ', '{-|\|} {level}{ {-|\|}|} ', '[{level}{\|{text}|}]']
    examples:
      - {line: '2026-03-04 10:15:02 - WARNING - text', expect: {level: warning, message: text}}
      - {line: '[ERROR|trainer.py:2926] text', expect: {level: error, message: text}}
    counterexamples: ['INFORMATION follows', 'Error text']

  - id: prefix.logger.thread
    layer: logger
    form: '[tid {number}]'
    examples:
      - {line: '[Mar 04 2026 10:15:02] [INFO] [tid 1500] text', expect: {level: info, message: text}}
