version: v2
lint:
  use: [STANDARD, COMMENT_MESSAGE, COMMENT_RPC, COMMENT_SERVICE, COMMENT_ENUM]
  # The folder is named for the Python package that is generated from it.
  except: [PACKAGE_DIRECTORY_MATCH]
