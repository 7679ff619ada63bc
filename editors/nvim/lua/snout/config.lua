local M = {}

local defaults = {
  cmd = 'snout',
  log = 'off',
  trust = false,
  strict = false,
  params = {},
  rows = 100,
  seconds = 60,
  lens = true,
  live = false,
  live_rows = 3,
  highlight = true,
}

M.options = defaults

--- The plugin's own folder.
M.folder = vim.fs.normalize(vim.fn.fnamemodify(debug.getinfo(1, 'S').source:sub(2), ':p:h:h:h'))
--- The repository, which holds the grammar.
M.repository = vim.fs.dirname(vim.fs.dirname(M.folder))

function M.set(options)
  for name, value in pairs(options) do
    if defaults[name] == nil then error(('snout has no option `%s`'):format(name), 0) end
    vim.validate(name, value, name == 'trust' and { 'boolean', 'table' } or type(defaults[name]))
  end
  M.options = vim.tbl_extend('force', defaults, options)
end

function M.command() return { vim.fs.normalize(M.options.cmd), 'lsp' } end

--- Whether scripts under this root may run their own code without asking.
function M.trusts(root)
  local trust = M.options.trust
  if type(trust) == 'boolean' then return trust end
  local real = root and vim.uv.fs_realpath(root)
  return vim.iter(trust):any(function(folder)
    local trusted = vim.uv.fs_realpath(vim.fs.normalize(folder))
    return real ~= nil and trusted ~= nil and vim.fs.relpath(trusted, real) ~= nil
  end)
end

--- A table that becomes a JSON object of strings, even when it is empty.
function M.strings(values)
  local object = vim.empty_dict()
  for name, value in pairs(values) do
    object[name] = tostring(value)
  end
  return object
end

return M
