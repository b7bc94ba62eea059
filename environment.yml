# The dependencies and the dev group of pyproject.toml, from conda-forge.
name: seglab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - anywidget
  - ipywidgets>=8.1
  - jinja2
  - joblib>=1.4
  - jupyterlab>=4
  - latex2mathml
  - matplotlib-base>=3.9
  - minisom
  - nbclient
  - nbconvert
  - nbformat
  - nbval
  - numba>=0.61
  - numpy>=2
  - pandas>=3
  - pillow>=10
  - scikit-learn>=1.6
  - scipy
  - seaborn
  - tqdm
  # For the tests
  - distributed
  - hatchling
  - mypy
  - playwright-python
  - pytest
  - ruff
  - pip
  - pip:
      - -e .
