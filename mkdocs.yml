site_name: nereval
site_description: Score named-entity recognition and linking, and say why a score is low.
strict: true
# Links name their files, so that the pages also open from a disk.
use_directory_urls: false
not_in_nav: repository/
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  # Web fonts would need the network.
  font: false
  features: [navigation.tabs, navigation.sections, navigation.footer, search.highlight, content.code.copy]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
    - media: "(prefers-color-scheme: dark)"
      scheme: slate

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3

hooks:
  - scripts/site_hooks.py

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            docstring_style: google
            docstring_section_style: list
            extensions: [scripts/site_examples.py]
            filters: ["!^_", "!^model_"]
            inherited_members: true
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_if_no_docstring: true
            show_labels: false
            show_root_heading: true
            show_source: false
            show_signature_annotations: true
            show_symbol_type_heading: true

nav:
  - Home: README.md
  - Start: start.md
  - Guides:
      - Score a system:
          - tagger.md
          - token-classifiers.md
          - language-models.md
          - linking.md
          - tweetnerd.md
          - redaction.md
          - python.md
      - Understand and compare:
          - errors.md
          - comparing.md
          - slices.md
          - paper.md
          - published.md
          - gates.md
      - Work with data:
          - inspect.md
          - layouts.md
          - converting.md
          - annotation.md
          - consistency.md
          - diff.md
          - ci.md
      - Switch or upgrade:
          - peers.md
          - upgrading.md
  - Reference:
      - Interfaces:
          - cli.md
          - json-results.md
          - reference.md
          - api.md
      - Scoring:
          - measures.md
          - pairing.md
          - notices.md
      - Inputs:
          - formats.md
          - tag-files.md
          - json-files.md
          - tables.md
          - tools-and-corpora.md
          - fields.md
          - files.md
          - unread.md
          - bundled-layouts.md
          - layout-syntax.md
      - Internals:
          - performance.md
          - architecture.md
          - repository/CONTRIBUTING.md
