if not vim.g.loaded_snout then require('snout').setup() end
