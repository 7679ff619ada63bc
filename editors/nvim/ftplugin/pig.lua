vim.bo.commentstring = '-- %s'
vim.bo.comments = 's1:/*,mb:*,ex:*/,:--'
vim.bo.suffixesadd = '.pig'
vim.b.undo_ftplugin = 'setlocal commentstring< comments< suffixesadd<'
