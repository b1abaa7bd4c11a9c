title: Where proteins live
author: the kdaloc developers
copyright: "2027"
only_build_toc_files: true

# `kdaloc book` runs the notebooks with papermill before this file is read.
execute:
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [colon_fence, dollarmath]

sphinx:
  config:
    # Listed in full to leave out Thebe, whose script raises an error on each page.
    extensions:
      - jupyter_book
      - myst_nb
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_design
      - sphinx_external_toc
      - sphinx_togglebutton
      - sphinx-mathjax-offline
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - sphinxcontrib.bibtex
    autodoc_member_order: bysource
    autodoc_typehints: none
    bibtex_bibfiles: [book/references.bib]
    bibtex_default_style: plain
    default_role: literal
    html_context: {default_mode: auto}
    html_static_path: [book/_static]
    html_css_files: [kdaloc.css]
    html_theme_options:
      navbar_persistent: []
      extra_footer: Text and figures are under CC BY 4.0, and code under the MIT licence.
    myst_heading_anchors: 3
    napoleon_custom_sections: [[Attributes, params_style]]
    napoleon_use_param: false
    napoleon_use_rtype: false
    nb_code_prompt_hide: Hide code
    nb_code_prompt_show: Show code
    nb_render_markdown_format: myst
