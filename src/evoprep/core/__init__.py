"""What every layer needs: errors, seeds, files, compilation and job logs."""
