# Teams of three work under two policies. docs/study.md explains it.
version: 1
name: Team study
seed: 0
trials: 60
block_size: 5
training_blocks: 0
practice_trials: 3
baseline_s: 60
break_every_blocks: 0
team: {size: 3, policies: [adaptive, random]}
questionnaires: [{name: nasa_tlx, every_blocks: 6}]
record: {camera: false}
