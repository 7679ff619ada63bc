-- Takes one run at a time from the request to the results window.

local answers = require('snout.answers')
local config = require('snout.config')
local render = require('snout.render')
local request = require('snout.request')
local window = require('snout.window')

local M = {}

local cancel = function() return false end

function M.cancel()
  if cancel() then window.show(render.message('The run was cancelled.', 'SnoutNote')) end
end

local function show_progress(message)
  window.show(
    render.message(('Running%s (:SnoutCancel stops it)'):format(message and ': ' .. message or '…'), 'SnoutNote')
  )
end

function M.start(buffer, argument)
  local client = request.client(buffer)
  if not client then
    return vim.notify('snout is not attached to this buffer; see :checkhealth snout', vim.log.levels.ERROR)
  end
  cancel()
  window.open()
  show_progress()
  local bounded = vim.tbl_extend('keep', argument, { limit = config.options.rows, seconds = config.options.seconds })
  cancel = request.send(client, buffer, bounded, function(failure, answer)
    if not failure then return window.show(render.answer(answer, answers.of(buffer))) end
    window.show(render.message(failure.message, 'SnoutError'))
    answers.ask(buffer, failure, function(more) M.start(buffer, vim.tbl_extend('force', argument, more)) end)
  end, show_progress)
end

return M
