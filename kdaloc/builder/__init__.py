"""Chapter execution, the site, the PDF, the evaluation report and editable copies."""
