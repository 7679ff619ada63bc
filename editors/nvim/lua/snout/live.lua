-- A few rows under each alias, refreshed when the script or anything that it reads changes.

local config = require('snout.config')
local render = require('snout.render')
local request = require('snout.request')
local watch = require('snout.watch')

local M = {}

local PAUSE_MS, SECONDS = 400, 10

local namespace = vim.api.nvim_create_namespace('snout.live')
local status_namespace = vim.api.nvim_create_namespace('snout.live.status')
--- For each buffer in live mode: its autocommands, timer and labels, and what ends its run and its watch.
--- A label is the lines under one alias, with the `doubt` for which they are dimmed, if there is one.
local states = {}

local function label_of(result)
  return { alias = result.alias, line = result.range['end'].line, lines = render.live(result) }
end

local function draw(buffer, labels)
  local under = vim.defaulttable(function() return {} end)
  for _, label in ipairs(labels) do
    vim.list_extend(under[label.line], label.doubt and render.doubtful(label.lines, label.doubt) or label.lines)
  end
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  local marks = {}
  for line, lines in pairs(under) do
    marks[line] = vim.api.nvim_buf_set_extmark(buffer, namespace, line, 0, { virt_lines = lines, strict = false })
  end
  for _, label in ipairs(labels) do
    label.mark = marks[label.line]
  end
end

local function show_running(buffer, is_running)
  vim.api.nvim_buf_clear_namespace(buffer, status_namespace, 0, -1)
  if not is_running then return end
  local line = vim.fn.line('.', vim.fn.bufwinid(buffer))
  local status = { virt_text = { { 'Live rows: running…', 'SnoutNote' } }, virt_text_pos = 'right_align' }
  vim.api.nvim_buf_set_extmark(buffer, status_namespace, math.max(line - 1, 0), 0, status)
end

--- The rows stay under their statements until new ones take their place.
local function dim(buffer, labels)
  for _, label in ipairs(labels) do
    label.line = vim.api.nvim_buf_get_extmark_by_id(buffer, namespace, label.mark, {})[1] or label.line
    label.doubt = 'out of date'
  end
  draw(buffer, labels)
end

local function add_results(buffer, state, results)
  for _, result in ipairs(results) do
    local label = label_of(result)
    local function stays(other) return other.alias ~= label.alias or other.line ~= label.line end
    state.labels = vim.list_extend(vim.tbl_filter(stays, state.labels), { label })
  end
  draw(buffer, state.labels)
end

local function labels_of(answer)
  local labels = vim.tbl_map(label_of, answer.results)
  for _, label in ipairs(labels) do
    label.doubt = answer.unsaved and 'without the unsaved changes to ' .. table.concat(answer.unsaved, ' and ')
  end
  for _, skipped in ipairs(answer.skipped or {}) do
    local lines = render.no_live_rows(skipped.message)
    table.insert(labels, { alias = skipped.alias, line = skipped.range['end'].line, lines = lines })
  end
  return labels
end

local function refresh(buffer, state)
  local client = states[buffer] == state and request.client(buffer)
  if not client then return end
  local function finish(failure, answer)
    state.labels = failure and { { line = 0, lines = render.no_live_rows(failure.message) } } or labels_of(answer)
    state.waits_for_save = failure or answer.skipped
    draw(buffer, state.labels)
    show_running(buffer, false)
  end
  local argument = request.for_run(buffer, { show = 'live', limit = config.options.live_rows, seconds = SECONDS })
  state.cancel()
  state.cancel = request.send(client, buffer, 'snout.fingerprint', argument, function(_, fingerprint)
    state.stop_watching = watch.start(buffer, fingerprint, state.schedule)
    state.cancel = request.send(client, buffer, 'snout.run', argument, finish, {
      on_results = function(results) add_results(buffer, state, results) end,
    })
  end)
end

local function disable(buffer)
  local state = states[buffer]
  states[buffer] = nil
  state.cancel()
  state.stop_watching()
  state.timer:close()
  vim.api.nvim_del_augroup_by_id(state.group)
  draw(buffer, {})
  show_running(buffer, false)
end

function M.enable(buffer)
  if states[buffer] then return end
  local group = vim.api.nvim_create_augroup('snout.live.' .. buffer, {})
  local function nothing() end
  local state = { group = group, timer = vim.uv.new_timer(), labels = {}, cancel = nothing, stop_watching = nothing }
  function state.schedule()
    if states[buffer] ~= state or not vim.api.nvim_buf_is_loaded(buffer) then return end
    state.cancel()
    state.stop_watching()
    state.waits_for_save = true
    dim(buffer, state.labels)
    show_running(buffer, true)
    state.timer:start(PAUSE_MS, 0, vim.schedule_wrap(function() refresh(buffer, state) end))
  end
  -- A script's own code runs only once it is saved.
  local function after_save()
    if state.waits_for_save then state.schedule() end
  end
  states[buffer] = state
  local on = vim.api.nvim_create_autocmd
  on({ 'TextChanged', 'TextChangedI', 'LspAttach' }, { group = group, buffer = buffer, callback = state.schedule })
  on('BufWritePost', { group = group, callback = after_save })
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
