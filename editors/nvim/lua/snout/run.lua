-- Takes a run from the request to the results window.

local answers = require('snout.answers')
local config = require('snout.config')
local job = require('snout.job')
local render = require('snout.render')
local request = require('snout.request')
local window = require('snout.window')

local M = {}

function M.start(buffer, argument)
  local bounded = vim.tbl_extend('keep', argument, { limit = config.options.rows, seconds = config.options.seconds })
  job.start(buffer, 'snout.run', request.for_run(buffer, bounded), function(failure, answer)
    if not failure then return window.show(render.answer(answer, answers.of(buffer))) end
    window.show(render.message(failure.message, 'SnoutError'))
    answers.ask(buffer, failure, function(more) M.start(buffer, vim.tbl_extend('force', argument, more)) end)
  end)
end

return M
