# What the Snakemake workflow catalog shows under "Standardized usage".
usage:
  mandatory-flags:
    desc: >-
      None, but the rules need the Python package of the same release beside Snakemake.
      Install it with `pip install .` in a clone of this repository.
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
