-- A few rows under each alias, refreshed when the script, a UDF or the data changes.

local config = require('snout.config')
local render = require('snout.render')
local request = require('snout.request')

local M = {}

local PAUSE_MS, POLL_MS, SECONDS = 400, 1000, 10

local namespace = vim.api.nvim_create_namespace('snout.live')
--- For each buffer in live mode: its autocommands, timer, file watchers, and what cancels its run.
local states = {}

local function draw(buffer, results)
  local under = vim.defaulttable(function() return {} end)
  for _, result in ipairs(results) do
    vim.list_extend(under[result.range['end'].line], render.live(result))
  end
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  for line, lines in pairs(under) do
    vim.api.nvim_buf_set_extmark(buffer, namespace, line, 0, { virt_lines = lines, strict = false })
  end
end

--- Polling also works for a file that is replaced rather than changed.
local function watch(state, paths)
  local old = state.watchers
  state.watchers = {}
  for _, path in ipairs(paths) do
    local watcher = old[path] or vim.uv.new_fs_poll()
    if not old[path] then
      watcher:start(path, POLL_MS, vim.schedule_wrap(state.schedule))
      -- It may have changed after the run read it.
      state.schedule()
    end
    state.watchers[path], old[path] = watcher, nil
  end
  for _, watcher in pairs(old) do
    watcher:close()
  end
end

local function refresh(buffer, state)
  local client = states[buffer] == state and request.client(buffer)
  if not client then return end
  state.cancel()
  local argument = request.for_run(buffer, { show = 'live', limit = config.options.live_rows, seconds = SECONDS })
  state.cancel = request.send(client, buffer, 'snout.run', argument, function(failure, answer)
    draw(buffer, failure and {} or answer.results)
    if not failure then watch(state, answer.reads) end
  end)
end

local function disable(buffer)
  local state = states[buffer]
  states[buffer] = nil
  state.cancel()
  state.timer:close()
  watch(state, {})
  vim.api.nvim_del_augroup_by_id(state.group)
  draw(buffer, {})
end

function M.enable(buffer)
  if states[buffer] then return end
  local group = vim.api.nvim_create_augroup('snout.live.' .. buffer, {})
  local state = { group = group, timer = vim.uv.new_timer(), watchers = {}, cancel = function() end }
  function state.schedule()
    if states[buffer] ~= state then return end
    state.cancel()
    state.timer:start(PAUSE_MS, 0, vim.schedule_wrap(function() refresh(buffer, state) end))
  end
  states[buffer] = state
  local on = vim.api.nvim_create_autocmd
  on({ 'TextChanged', 'TextChangedI', 'LspAttach' }, { group = group, buffer = buffer, callback = state.schedule })
  on({ 'BufWritePost', 'FocusGained' }, { group = group, callback = state.schedule })
  on('BufDelete', { group = group, buffer = buffer, callback = function() disable(buffer) end })
  state.schedule()
end

function M.toggle(buffer)
  if states[buffer] then
    disable(buffer)
  else
    M.enable(buffer)
  end
end

return M
