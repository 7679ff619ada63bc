-- Asks for what a run lacks. Parameters and inputs are remembered for the buffer, and trust only for the run.

local config = require('snout.config')

local M = {}

function M.of(buffer)
  local given = vim.b[buffer].snout_answers or {}
  return { params = config.strings(given.params or {}), inputs = config.strings(given.inputs or {}) }
end

function M.forget(buffer) vim.b[buffer].snout_answers = nil end

local function remember(buffer, kind, name, value)
  local given = M.of(buffer)
  given[kind][name] = value
  vim.b[buffer].snout_answers = given
end

local function ask_for_parameter(buffer, name, on_answer)
  vim.ui.input({ prompt = ('Value of $%s: '):format(name), default = M.of(buffer).params[name] }, function(value)
    if not value then return end
    remember(buffer, 'params', name, value)
    on_answer({})
  end)
end

local function ask_for_input(buffer, name, on_answer)
  vim.ui.input({ prompt = ('Local data in place of %s: '):format(name), completion = 'file' }, function(path)
    if not path or path == '' then return end
    local absolute = vim.fs.abspath(path)
    if not vim.uv.fs_stat(absolute) then
      return vim.notify(('There is nothing at %s.'):format(absolute), vim.log.levels.WARN)
    end
    remember(buffer, 'inputs', name, absolute)
    on_answer({})
  end)
end

--- Asks again for one answer. The others stay as they are.
function M.change(buffer, on_answer)
  local given, choices = M.of(buffer), {}
  for name, value in vim.spairs(given.params) do
    table.insert(choices, { text = ('$%s = %s'):format(name, value), name = name, ask = ask_for_parameter })
  end
  for name, path in vim.spairs(given.inputs) do
    table.insert(choices, { text = ('%s → %s'):format(name, path), name = name, ask = ask_for_input })
  end
  if #choices == 0 then return vim.notify('No parameter or input has been entered.', vim.log.levels.WARN) end
  if #choices == 1 then return choices[1].ask(buffer, choices[1].name, on_answer) end
  vim.ui.select(choices, { prompt = 'Change', format_item = function(choice) return choice.text end }, function(choice)
    if choice then choice.ask(buffer, choice.name, on_answer) end
  end)
end

--- Calls `retry`, with any fields to add to the run's argument, if the user supplies what the failure names.
function M.ask(buffer, failure, retry)
  local missing = type(failure.data) == 'table' and failure.data or {}
  if missing.reason == 'needsParameter' then
    ask_for_parameter(buffer, missing.name, retry)
  elseif missing.reason == 'needsInput' then
    ask_for_input(buffer, missing.name, retry)
  elseif missing.reason == 'needsTrust' then
    vim.ui.select({ 'No', 'Yes, this once' }, { prompt = failure.message .. '. Run it?' }, function(_, index)
      if index == 2 then retry({ trust = true }) end
    end)
  end
end

return M
