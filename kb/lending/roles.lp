% todo
