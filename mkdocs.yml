# Build it with .ci/manual.
site_name: assist
site_dir: build/manual
use_directory_urls: false
hooks: [.ci/manual_files.py]

theme:
  name: material
  font: false  # The site loads nothing from another host.
  features: [content.code.copy, navigation.footer, search.highlight, toc.integrate]
  palette: {primary: blue grey}

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Overview: README.md
  - Tutorials:
      - Plan and analyse a study: docs/tutorials/researcher.md
      - Connect a robot: docs/tutorials/integrator.md
      - Run a service: docs/tutorials/service.md
      - Help a robot: docs/tutorials/operator.md
  - A first run:
      - docs/install.md
      - docs/running.md
      - docs/humble.md
      - docs/outputs.md
      - docs/report.md
  - Researchers:
      - docs/study.md
      - docs/power.md
      - docs/physiology.md
      - docs/recordings.md
      - docs/physiology_accuracy.md
      - docs/join.md
      - docs/analysis.md
      - docs/evaluation.md
      - docs/replay.md
      - docs/python.md
      - docs/paper.md
      - docs/own_model.md
      - docs/new_task.md
  - Robot integrators:
      - docs/agent.md
      - docs/link.md
      - docs/video.md
      - docs/own_robot.md
      - docs/nav2.md
      - docs/arm.md
      - docs/stops.md
      - docs/help.md
      - docs/apprentice.md
  - Services:
      - docs/service.md
      - docs/gateways.md
      - docs/sites.md
      - docs/memory.md
      - docs/episodes.md
      - docs/sign_in.md
      - docs/operating.md
      - docs/alerts.md
      - docs/history.md
      - docs/metrics.md
      - docs/fleet.md
      - docs/staffing.md
      - docs/journal.md
  - Operators:
      - docs/operator.md
      - docs/paths.md
      - docs/grasping.md
      - docs/supervisor.md
      - docs/browser.md
  - Reference:
      - docs/commands.md
      - docs/mission.md
      - docs/policies.md
      - docs/adaptive.md
      - docs/regret.md
      - docs/tasks.md
      - docs/site.md
      - docs/table.md
      - docs/glossary.md
  - The project:
      - docs/architecture.md
      - docs/benchmarks.md
      - CONTRIBUTING.md
      - CHANGELOG.md
