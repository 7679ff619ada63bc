-- Tests the plugin in real Neovim. With `snout` on the PATH: nvim --clean -l editors/nvim/test/run.lua [PATTERN]

local editors = dofile(vim.fs.dirname(arg[0]) .. '/editor.lua')

local SALES = "sales = LOAD 'sales.tsv' AS (id:int, shop:chararray, price:double);\n"
local LIVE_TEXT =
  [[vim.iter(vim.api.nvim_buf_get_extmarks(0, vim.api.nvim_create_namespace('snout.live'), 0, -1, { details = true }))
  :map(function(mark) return mark[4].virt_lines end):flatten(2):map(function(chunk) return chunk[1] end):join('')]]

local function open(script, setup)
  return editors.open({ ['job.pig'] = script, ['sales.tsv'] = '1\tnorth\t2.5\n2\t東京\t\n3\tnorth\t14\n' }, setup)
end

local function same(found, expected)
  if not vim.deep_equal(found, expected) then error(('expected\n%s\nbut got\n%s'):format(expected, found), 2) end
end

local tests = {}

function tests.one_line_gives_highlighting_help_and_health()
  local editor = open(SALES)
  editor:wait('a highlighter', 'vim.treesitter.highlighter.active[vim.fn.bufnr()] ~= nil')
  editor:get('vim.treesitter.get_parser():parse() and nil')
  same(editor:get('vim.treesitter.get_captures_at_pos(0, 0, 9)[1].capture'), 'keyword')
  same(editor:get('vim.bo.commentstring'), '-- %s')
  editor:type(':help :SnoutRun<CR>')
  editor:wait('the help file', 'vim.fn.bufname()', 'snout.txt')
  editor:type(':checkhealth snout<CR>')
  local report = editor:wait_for_text("'%'", 'The tree-sitter parser is loaded')
  assert(report:find('OK snout %d') and not report:find('ERROR'), report)
end

function tests.hover_completion_and_a_quick_fix()
  local script = SALES .. 'by_shop = GROUP sales BY shop;\ndear = FILTER sales BY prise > 3;\n'
  local choose_first = 'vim.ui.select = function(items, _, choose) choose(items[1], 1) end'
  local editor = open(script, choose_first .. "\nvim.o.completeopt = 'menuone,noselect'")
  editor:wait(
    'a diagnostic',
    "vim.iter(vim.diagnostic.get(0)):any(function(found) return found.code == 'unknown-field' end)"
  )
  editor:type('3Gfpgra')
  editor:wait_for_text("'%'", 'BY price > 3')

  editor:type('2G0K')
  editor:wait_for_text('vim.fn.winbufnr(vim.b.lsp_floating_preview or -1)', '└─ sales: bag\n   ├─ id: int')

  editor:type('Gototals = FOREACH by_shop GENERATE SUM(sales.<C-x><C-o>')
  local offered = "vim.fn.join(vim.fn.sort(vim.fn.map(vim.fn.complete_info().items, 'v:val.word')))"
  editor:wait('the fields of the bag', offered, 'id price shop')
end

function tests.renaming_a_column_follows_it_downstream()
  local editor = open(SALES .. 'by_shop = GROUP sales BY shop;\nsums = FOREACH by_shop GENERATE SUM(sales.price);\n')
  editor:type('1Gfpfpgrn')
  editor:wait('a question', 'vim.fn.getcmdprompt()', 'New Name')
  editor:type('<C-u>cost<CR>')
  editor:wait_for_text(
    "'%'",
    'cost:double);\nby_shop = GROUP sales BY shop;\nsums = FOREACH by_shop GENERATE SUM(sales.cost)'
  )
end

function tests.a_selection_gives_an_aligned_table()
  local editor = open(SALES)
  editor:type("Goshown = FOREACH sales GENERATE id, shop, price, (id == 1 ? '' : 'a\\tb') AS note;<Esc>V:SnoutRun<CR>")
  same(
    editor:wait_for_results('shown  3 rows'),
    table.concat({
      'shown  3 rows',
      'sales 3 › shown 3',
      ' id │ shop      │  price │ note',
      'int │ chararray │ double │ chararray',
      '────┼───────────┼────────┼──────────',
      '  1 │ north     │    2.5 │ ',
      '  2 │ 東京      │      ∅ │ a\\tb',
      '  3 │ north     │   14.0 │ a\\tb',
    }, '\n')
  )
  editor:type('<C-w>jGK')
  editor:wait_for_text('vim.fn.winbufnr(vim.b.lsp_floating_preview or -1)', 'id: 3\nshop: north\nprice: 14.0')
end

function tests.a_lens_a_preview_and_the_whole_script()
  local editor = open(SALES .. "none = FILTER sales BY id > 9;\ntop = LIMIT none 1;\nSTORE sales INTO 'out';\n")
  editor:type(':SnoutPreview top<CR>')
  editor:wait_for_results('No rows: the FILTER of none gave none.')
  editor:type(':SnoutRun<CR>')
  editor:wait_for_results('sales  3 rows, for out (not written)')
  assert(not vim.uv.fs_stat(editor.folder .. '/out'))
  editor:wait('lenses', '#vim.lsp.codelens.get(vim.lsp.codelens.enable and { bufnr = 0 } or 0) == 3')
  editor:type('2G:lua vim.lsp.codelens.run()<CR>')
  editor:wait_for_results('none  0 rows')
end

function tests.what_is_missing_is_asked_for()
  local allow = 'vim.ui.select = function(items, options, choose) vim.g.asked = options.prompt; choose(items[2], 2) end'
  local editor = open("a = LOAD '/cluster/$DAY' AS (id:int);\nb = STREAM a THROUGH `sort -r`;\n", allow)
  editor:type('2G:SnoutPreview<CR>')
  editor:wait('a question', 'vim.fn.getcmdprompt()', 'Value of $DAY')
  editor:type('monday<CR>')
  editor:wait('a question of trust', 'vim.g.asked', 'this would run `sort -r`')
  editor:wait_for_results('1  made up')
  editor:type(':SnoutPreview!<CR>')
  editor:wait('a question', 'vim.fn.getcmdprompt()', 'in place of /cluster/monday')
  editor:type('sales.tsv<CR>')
  editor:wait_for_results('$0\n──\n3\n2\n1')
end

function tests.only_the_listed_folders_are_trusted()
  local script = SALES .. 'b = STREAM sales THROUGH `sort -r`;\n'
  for folder, expected in pairs({ ['.'] = 'b  3 rows', ['other'] = 'needs trust' }) do
    local setup = "vim.ui.select = function() end\nvim.fn.mkdir('other')\nrequire('snout').setup({ trust = { %q } })"
    local editor = open(script, setup:format(folder))
    editor:type(':SnoutPreview b<CR>')
    editor:wait_for_results(expected)
    editor:close()
  end
end

function tests.a_run_can_be_cancelled()
  local loads = "a = LOAD 'n' AS (n:int);\nb = LOAD 'n' AS (n:int);\nc = LOAD 'n' AS (n:int);\n"
  local script = loads .. 'abc = CROSS a, b, c;\nnone = FILTER abc BY $0 + $1 < $2;\n'
  local editor =
    editors.open({ ['job.pig'] = script, n = ('7\n'):rep(20000) }, "require('snout').setup({ seconds = 3600 })")
  editor:type(':SnoutRun<CR>')
  editor:wait_for_results('Running: read')
  editor:type(':SnoutCancel<CR>')
  editor:wait_for_results('The run was cancelled.')
end

function tests.live_rows_follow_the_script_and_the_data()
  local editor = open(SALES)
  editor:type(':SnoutLive<CR>')
  editor:wait('live rows', LIVE_TEXT, 'sales: 3 rows')
  editor:type('Godear = FILTER sales BY price > 3;<Esc>')
  editor:wait('live rows', LIVE_TEXT, 'dear: 1 row')
  editor:write('sales.tsv', '1\twest\t5\n2\teast\t6\n')
  editor:wait('live rows', LIVE_TEXT, 'dear: 2 rows')
  editor:type(':SnoutLive<CR>')
  editor:wait('no live rows', LIVE_TEXT .. " == ''")
end

function tests.live_rows_follow_a_trusted_function()
  local udf = "mark.outputSchema = 'marked:chararray';\nfunction mark(shop) { return shop + '%s'; }\n"
  local script = "REGISTER 'f.js' USING javascript AS f;\na = LOAD 'shops' AS (shop:chararray);\n"
    .. 'b = FOREACH a GENERATE f.mark(shop);\n'
  local files = { ['job.pig'] = script, shops = 'north\n', ['f.js'] = udf:format('?') }
  local editor = editors.open(files, "require('snout').setup({ trust = true, live = true })")
  editor:wait('live rows', LIVE_TEXT, 'north?')
  editor:write('f.js', udf:format('!!'))
  editor:wait('live rows', LIVE_TEXT, 'north!!')
end

function tests.a_script_without_a_name_is_served_and_can_be_written()
  local editor = open(SALES)
  local has_error = "vim.iter(vim.diagnostic.get(0)):any(function(found) return found.code == 'unknown-field' end)"
  editor:type(':enew<CR>:set filetype=pig<CR>i' .. SALES:gsub('\n', '<CR>') .. 'dear = FILTER sales BY prise > 3;<Esc>')
  editor:wait('a diagnostic', has_error)
  editor:type(':SnoutPreview sales<CR>')
  editor:wait_for_results('sales  3 rows')
  editor:type(':wq<CR><CR>')
  editor:wait('a refusal', "vim.bo.modified and vim.fn.execute('messages')", 'E32')

  editor:type(':write new.pig<CR>')
  editor:wait('a name', "vim.fn.fnamemodify(vim.fn.bufname(), ':t') == 'new.pig' and not vim.bo.modified")
  editor:type('Gccdear = FILTER sales BY price > 3;<Esc>:write<CR>')
  editor:wait('the file', "table.concat(vim.fn.readfile('new.pig'))", 'price > 3')
  editor:wait('a server', "vim.lsp.get_clients({ name = 'snout', bufnr = 0 })[1] ~= nil")
  editor:type(':SnoutPreview dear<CR>')
  editor:wait_for_results('dear  1 row')
  editor:wait('no diagnostic', 'not ' .. has_error)
end

function tests.live_rows_are_dimmed_at_once_and_a_slow_alias_holds_up_no_other()
  local script = "n = LOAD 'n' AS (n:int);\no = LOAD 'n' AS (n:int);\np = LOAD 'n' AS (n:int);\n"
    .. 'slow = FILTER (CROSS n, o, p) BY $0 + $1 < $2;\n'
    .. "sales = LOAD 'sales.tsv' AS (id:int);\nlate = FILTER sales BY id > 2;"
  local editor = editors.open({ ['job.pig'] = script, n = ('7\n'):rep(20000), ['sales.tsv'] = '1\n2\n3\n' })
  local running = "#vim.api.nvim_buf_get_extmarks(0, vim.api.nvim_create_namespace('snout.live.status'), 0, -1, {})"
  editor:type(':SnoutLive<CR>')
  editor:wait('live rows', LIVE_TEXT, 'late: 1 row')
  local record = 'vim.api.nvim_create_autocmd("TextChanged", { callback = function() vim.g.at_once = %s end })'
  editor:get(record:format(LIVE_TEXT))
  editor:type('G$hr1')
  editor:wait('dimmed rows', 'vim.g.at_once', 'late: 1 row (out of date)')
  editor:wait('rows during the run', ('%s == 1 and %s'):format(running, LIVE_TEXT), 'late: 2 rows')
end

function tests.results_are_marked_once_the_script_or_its_data_changes()
  local editor = open(SALES .. 'dear = FILTER sales BY price > 3;\n')
  editor:type('2G:SnoutPreview<CR>')
  editor:wait_for_results('dear  1 row')
  editor:type('ggO-- a new first line<Esc>')
  editor:wait_for_results('Out of date: the script changed since this run (:SnoutAgain)\ndear  1 row')
  editor:type('3G$hr1:SnoutAgain<CR>')
  assert(not editor:wait_for_results('dear  2 rows'):find('Out of date'))
  editor:write('sales.tsv', '1\twest\t5\n')
  editor:wait_for_results('Out of date: sales.tsv changed')
end

function tests.one_answer_is_changed_and_a_deleted_input_is_not_named()
  local choose_first = 'vim.ui.select = function(items, _, choose) choose(items[1], 1) end'
  local editor = open("a = LOAD '/cluster/sales' AS (id:int);\nb = FILTER a BY id > $LEAST;\n", choose_first)
  editor:type('2G:SnoutPreview!<CR>')
  editor:wait('a question', 'vim.fn.getcmdprompt()', 'Value of $LEAST')
  editor:type('2<CR>')
  editor:wait('a question', 'vim.fn.getcmdprompt()', 'in place of /cluster/sales')
  editor:type('sales.tsv<CR>')
  editor:wait_for_results('b  1 row')
  editor:type('ggO<CR><Esc>:SnoutChange<CR>')
  editor:wait('the old value', 'vim.fn.getcmdline()', '2')
  editor:type('<C-u>1<CR>')
  assert(editor:wait_for_results('b  2 rows'):find('sales.tsv', 1, true))

  os.remove(editor.folder .. '/sales.tsv')
  editor:type(':SnoutPreview b<CR>')
  assert(not editor:wait_for_results('no longer exists'):find('sales.tsv', 1, true))
end

function tests.a_function_prints_and_its_unsaved_edits_are_named()
  local udf = "same.outputSchema = 's:chararray';\nfunction same(s) { println('saw ' + s); return s; }\n"
  local script = "REGISTER 'f.js' USING javascript AS f;\na = LOAD 'shops' AS (shop:chararray);\n"
    .. 'b = FOREACH a GENERATE f.same(shop);\n'
  local files = { ['job.pig'] = script, shops = 'north\n', ['f.js'] = udf }
  local editor = editors.open(files, "require('snout').setup({ trust = true })")
  editor:type(':edit f.js<CR>Go// more<Esc>:edit job.pig<CR>:SnoutPreview b<CR>')
  assert(editor:wait_for_results('saw north'):find('`f.js` has unsaved changes', 1, true))
end

function tests.writing_a_test_puts_the_cursor_in_it()
  local editor = open(SALES, 'vim.ui.select = function(items, _, choose) choose(items[1], 1) end')
  local line = "vim.fn.bufname():match('pigtest') and vim.fn.getline('.')"
  for _, name in ipairs({ 'sales', 'sales 2' }) do
    editor:type(':buffer job.pig<CR>gg0')
    editor:type(":lua vim.lsp.buf.code_action({ context = { only = { 'refactor.extract' } } })<CR>")
    editor:wait('the new test', line, ('name = "%s"'):format(name))
  end
end

local FIXTURE = [=[
script = "job.pig"

[[test]]
name = "keeps dear sales"
given.sales = [[1, "north", 9.5], [2, "south", 1.0]]
expect.dear = [[1, "north", 9.5]]

[[test]]
name = "drops nothing else"
given.sales = [[3, "west", 20.0]]
expect.dear = [[3, "west", 20.0]]
]=]

function tests.fixtures_pass_and_then_fail_once_the_script_is_broken()
  local script = SALES .. 'dear = FILTER sales BY price > 3;\n'
  local editor = editors.open({ ['job.pig'] = script, ['job.pigtest.toml'] = FIXTURE, ['other.toml'] = 'a = 1' })
  editor:type(':SnoutTest<CR>')
  editor:wait_for_results('2 passed, 0 failed\n\njob.pigtest.toml\n✓ keeps dear sales\n✓ drops nothing else')

  editor:type('2G$hC10;<Esc>:SnoutTest<CR>')
  local report = editor:wait_for_results('1 passed, 1 failed')
  assert(report:find('✗ keeps dear sales.*missing.*north.*9%.5'), report)
  editor:type(':cfirst<CR>')
  editor:wait('the expectation', "vim.fn.fnamemodify(vim.fn.bufname(), ':t') .. vim.fn.line('.')", 'job.pigtest.toml6')

  editor:wait('a server', "vim.lsp.get_clients({ name = 'snout', bufnr = 0 })[1] ~= nil")
  editor:type('10G:SnoutTest<CR>')
  editor:wait_for_results('1 passed, 0 failed')
  same(editor:get('#vim.fn.getqflist()'), 0)
  editor:type(':SnoutTest!<CR>')
  editor:wait_for_results('1 passed, 1 failed')

  editor:type('10G0fsrz')
  editor:wait('a diagnostic', 'vim.inspect(vim.diagnostic.get(0))', 'zales')
  editor:type(':edit other.toml<CR>')
  editor:wait('another file', "vim.fn.bufname() == 'other.toml' and vim.bo.filetype == 'toml'")
  same(editor:get('#vim.lsp.get_clients({ bufnr = 0 })'), 0)
end

function tests.unsaved_text_is_compared_with_the_last_commit()
  local editor = open(SALES .. "dear = FILTER sales BY price > 3;\nSTORE dear INTO 'out';\n")
  editor:type(':SnoutDiff<CR>')
  editor:wait_for_text("'%'", 'git says')
  editor:type('q')

  editors.commit(editor.folder)
  editor:type('2G$hC20;<Esc>:SnoutDiff<CR>')
  local report = editor:wait_for_text("'%'", 'Found a difference.')
  assert(report:find('part at `dear`.*%- old.*north.*14%.0'), report)
  editor:type('qu:SnoutDiff<CR>')
  editor:wait_for_text("'%'", 'No script is affected.')
end

function tests.a_script_is_shown_as_pyspark_beside_it()
  local editor = open(SALES .. "dear = FILTER sales BY price > 3;\nSTORE dear INTO 'out';\n")
  editor:type(':SnoutPySpark<CR>')
  editor:wait_for_text('vim.fn.winbufnr(2)', 'dear = sales.where(F.col("price") > 3')
  same(editor:get('vim.bo[vim.fn.winbufnr(2)].filetype'), 'python')

  editor:type('2G$hC20;<Esc>')
  editor:wait_for_text('vim.fn.winbufnr(2)', 'dear = sales.where(F.col("price") > 20')
end

local failures = 0
for name, test in vim.spairs(tests) do
  if name:find(arg[1] or '') then
    local passed, problem = xpcall(test, debug.traceback)
    io.stdout:write(passed and ('ok %s\n'):format(name) or ('FAILED %s\n%s\n'):format(name, problem))
    failures = failures + (passed and 0 or 1)
    if editors.current then editors.current:close() end
  end
end
vim.cmd.cquit({ count = math.min(failures, 1) })
