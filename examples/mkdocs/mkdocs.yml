site_name: RDMA Lab in MkDocs
theme:
  name: mkdocs
  highlightjs: false
