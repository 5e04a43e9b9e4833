site_name: irisfast
site_dir: build/site
strict: true
validation:
  omitted_files: warn
  anchors: warn
theme:
  name: readthedocs
  highlightjs: false
extra_css: [site.css]
markdown_extensions: [pymdownx.superfences]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            show_root_heading: true
            show_source: false
            separate_signature: true
            show_signature_annotations: true
            members_order: source
            heading_level: 3
            filters: ["!^_[^_]", "!_for$", "!^(as_text|checked_limits|score_terms)$"]
nav:
  - Start: index.md
  - installing.md
  - Tasks: [archive.md, recognition.md, quality.md, photos.md, video.md, uploads.md, training.md]
  - Using it: [python-api.md, inputs.md, command-line.md, deployment.md, evaluation.md, glossary.md]
  - With other tools: [normalize.md, exports.md, open-iris.md, cython.md]
  - Methods: [neural.md, model-card.md, graphcut.md, svdd.md, papers.md, max-flow.md, kernels.md, synthetic.md]
  - Figures: [accuracy.md, performance.md]
  - reference.md
  - Working on it: [architecture.md, benchmarks.md, hardening.md, releasing.md]
