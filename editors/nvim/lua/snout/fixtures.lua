-- Runs the tests in `*.pigtest.toml` files, and reports them in the results window and the quickfix list.

local answers = require('snout.answers')
local job = require('snout.job')
local render = require('snout.render')
local request = require('snout.request')
local window = require('snout.window')

local M = {}

local QUICKFIX_TITLE = 'SnoutTest'

function M.is_fixture(buffer) return vim.endswith(vim.api.nvim_buf_get_name(buffer), '.pigtest.toml') end

--- A run replaces the list of the run before it, but nobody else's.
local function fill_quickfix(files)
  local items = {}
  for _, file in ipairs(files) do
    for _, result in ipairs(file.results) do
      for _, failure in ipairs(result.failures) do
        local start, text = failure.range.start, ('%s: %s'):format(result.name, failure.message:match('[^\n]*'))
        local item = { filename = file.path, lnum = start.line + 1, col = start.character + 1, text = text, type = 'E' }
        table.insert(items, item)
      end
    end
  end
  local is_ours = vim.fn.getqflist({ title = 0 }).title == QUICKFIX_TITLE
  if is_ours or #items > 0 then
    vim.fn.setqflist({}, is_ours and 'r' or ' ', { title = QUICKFIX_TITLE, items = items })
  end
end

--- A file that cannot be run counts as one failed test, so that the other files still have their turn.
local function refused(failure)
  local top = { start = { line = 0, character = 0 } }
  return { { name = 'the file', status = 'error', failures = { { message = failure.message, range = top } } } }
end

--- Each of `wanted` is the `uri` of a file, and perhaps the `names` of some of its tests.
function M.run(buffer, wanted, trust)
  local files, needs_trust = {}, nil
  local function continue()
    local file = wanted[#files + 1]
    if not file then
      window.show(render.tests(files))
      fill_quickfix(files)
      return needs_trust and answers.ask(buffer, needs_trust, function() M.run(buffer, wanted, true) end)
    end
    job.start(buffer, 'snout.test', { uri = file.uri, names = file.names, trust = trust }, function(failure, answer)
      if not trust and vim.tbl_get(failure or {}, 'data', 'reason') == 'needsTrust' then needs_trust = failure end
      table.insert(
        files,
        { path = vim.uri_to_fname(file.uri), results = failure and refused(failure) or answer.results }
      )
      continue()
    end)
  end
  continue()
end

local function at_line(file, line)
  local test = line and vim.iter(file.tests):rfind(function(test) return test.range.start.line <= line end)
  return { uri = file.uri, names = test and { test.name } or nil }
end

local function tests_the_script(buffer, file)
  local script = type(file.script) == 'string' and vim.uv.fs_realpath(vim.uri_to_fname(file.script))
  return script and script == vim.uv.fs_realpath(vim.api.nvim_buf_get_name(buffer))
end

--- Runs the fixture's test at a line that counts from 0, or else all that belong to the buffer.
function M.start(buffer, line)
  local is_fixture = M.is_fixture(buffer)
  local argument = is_fixture and { uri = vim.uri_from_bufnr(buffer) } or vim.empty_dict()
  job.start(buffer, 'snout.listTests', argument, function(failure, answer)
    if failure then return window.show(render.message(failure.message, 'SnoutError')) end
    local files = vim.iter(answer.files):filter(function(file) return is_fixture or tests_the_script(buffer, file) end)
    local wanted = files:map(function(file) return at_line(file, is_fixture and line) end):totable()
    if #wanted > 0 then return M.run(buffer, wanted) end
    window.show(render.message('No *.pigtest.toml file in this project tests this script.', 'SnoutWarning'))
  end)
end

--- Has the server write a first test for an alias, with the parameters and inputs that its preview was given.
function M.create(buffer, argument)
  request.send(request.client(buffer), buffer, 'snout.createTest', request.for_run(buffer, argument), function(failure)
    if not failure then return end
    vim.notify(failure.message, vim.log.levels.WARN)
    answers.ask(buffer, failure, function(more) M.create(buffer, vim.tbl_extend('force', argument, more)) end)
  end)
end

return M
