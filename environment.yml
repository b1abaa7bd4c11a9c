# conda supplies Python and a compiler. The libraries (jupyter-book, jupytext, papermill, numpy,
# scipy, scikit-learn, matplotlib, seaborn and the rest) are listed in pyproject.toml, and come
# from pip, since conda-forge does not have them all for Python 3.15.
name: kdaloc
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.15
  - cxx-compiler
  - make
  - pip
  - pip:
      - --editable .[lab]
      # The extra "align", except on Windows, where conda cannot supply a compiler.
      - pyopal>=0.7.3; sys_platform != "win32"
      - scoring-matrices>=0.3.5; sys_platform != "win32"
