# What the jobs need under `--sdm conda`; evoprep itself comes from where Snakemake runs.
# The versions are those of requirements.txt, so that both ways give the same bytes.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - deap==1.4.4
      - jinja2==3.1.6
      - joblib==1.6.0
      - llvmlite==0.50.0
      - markupsafe==3.0.4
      - matplotlib==3.11.2
      - moocore==0.3.2
      - mpmath==1.3.0
      - numba==0.68.1
      - numpy==2.4.6
      - openpyxl==3.1.5
      - pandas==3.1.2
      - platformdirs==4.16.0
      - psutil==7.2.2
      - pyarrow==27.0.0
      - pydantic==2.14.4
      - pyreadstat==1.3.9
      - python-calamine==0.11.0
      - pyyaml==6.0.5
      - requests==2.34.2
      - scikit-learn==1.9.1
      - scipy==1.17.1
      - seaborn==0.13.2
      - sympy==1.14.0
      - threadpoolctl==3.8.0
      - urllib3==2.8.1
      - webencodings==0.6.1
