# The dependencies and the dev group of pyproject.toml, from conda-forge.
name: seglab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - anywidget
  - babel
  - chardet>=7.4
  - ipywidgets>=8.1
  - jinja2
  - joblib>=1.4
  - jupyter_client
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
  - pyarrow>=18
  - pyreadstat>=1.3.3
  - python-calamine>=0.6
  - pydantic>=2.7
  - scikit-learn>=1.6
  - scipy
  - seaborn
  - threadpoolctl>=3.5
  - tqdm
  - xlsxwriter
  # For the tests
  - distributed
  - hatchling
  - mypy
  - openpyxl
  - playwright-python
  - pytest
  - ruff
  - pip
  - pip:
      - -e .
