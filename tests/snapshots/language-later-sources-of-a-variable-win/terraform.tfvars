b = "file"
c = "file"
