format: jb-book
root: book/intro
parts:
  - caption: The method
    chapters:
      - file: notebooks/01_proteins
      - file: notebooks/02_featurization
      - file: notebooks/03_kda
      - file: notebooks/04_jackknife
  - caption: The paper
    chapters:
      - file: notebooks/05_reconstruction
      - file: notebooks/06_sigma
      - file: notebooks/07_reproduction
  - caption: Beyond the paper
    chapters:
      - file: notebooks/08_weighted_quality
      - file: notebooks/09_sequence_weights
      - file: notebooks/10_ppca
      - file: notebooks/11_proteome
  - caption: Guides
    chapters:
      - file: book/installing
      - file: book/building
      - file: book/own-data
      - file: book/predicting
      - file: book/teaching
        sections:
          - file: book/students
          - file: book/capstone
  - caption: Reference
    chapters:
      - file: book/glossary
      - file: book/api
      - file: book/speed
      - file: book/developing
      - file: book/bibliography
      - file: book/record
