# A short study with all that a lab adds, for the tutorial in docs/study.md.
version: 1
name: Short study with participants
seed: 0
trials: 10
block_size: 2
levels: [0.02, 0.1]
order: counterbalanced
baseline_s: 30
gap_s: 2
break_every_blocks: 0
practice_trials: 3
consent: |
  Put your own approved text here: what the study is, what is recorded, how long it is kept, and how to withdraw.

  For example: if you agree, we record your scores, times and answers, the network address of your browser, and once a
  second your heart rate, its variability and your skin conductance. Your sensors are not read before you agree, or
  while your page is closed. Raw signals, such as single heartbeats, are not stored.

  Long texts are split into pages.
questionnaires:
  - {name: nasa_tlx}
  - name: trust
    every_blocks: 5
    questions:
      - {text: The rover asked for help when it needed it., low: Disagree, high: Agree}
      - {text: I did not know what the rover wanted., low: Disagree, high: Agree, reverse: true}
      - {text: "How did you steer?", choices: [Keyboard, Mouse or touch, Gamepad]}
record: {camera: false}  # Add raw_physiology: true to store raw signals, and change the consent text.
