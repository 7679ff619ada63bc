-- A second Neovim, with the plugin installed as docs/neovim.md says, that a test types into.

local M = {}

--- Only a hang takes this long.
local PATIENCE_MS = 180000
local repository = vim.fn.fnamemodify(debug.getinfo(1, 'S').source:sub(2), ':p:h:h:h:h')
local home = vim.fn.tempname()

local function write(path, text)
  vim.fn.mkdir(vim.fs.dirname(path), 'p')
  vim.fn.writefile(vim.split(text, '\n'), path, 'b')
end

--- Makes a folder a repository with one commit.
function M.commit(folder)
  local git =
    { 'git', '-C', folder, '-c', 'user.name=Test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false' }
  for _, words in ipairs({ { 'init' }, { 'add', '.' }, { 'commit', '-m', 'Start' } }) do
    local done = vim.system(vim.list_extend(vim.list_slice(git), words)):wait()
    assert(done.code == 0, done.stderr)
  end
end

--- Commits the plugin as it is now, and gives the lines of an init.lua that installs it from there.
local function publish()
  local origin = home .. '/origin/snout'
  for _, folder in ipairs({ 'editors/nvim', 'tree-sitter-pig/src', 'tree-sitter-pig/queries' }) do
    for name, kind in vim.fs.dir(vim.fs.joinpath(repository, folder), { depth = 5 }) do
      local copy = vim.fs.joinpath(origin, folder, name)
      vim.fn.mkdir(vim.fs.dirname(copy), 'p')
      if kind == 'file' and name ~= 'doc/tags' then
        assert(vim.uv.fs_copyfile(vim.fs.joinpath(repository, folder, name), copy))
      end
    end
  end
  if not vim.pack then return ('vim.opt.rtp:append(%q)'):format(origin .. '/editors/nvim') end
  M.commit(origin)
  local page = table.concat(vim.fn.readfile(repository .. '/docs/neovim.md'), '\n')
  local line = page:match('\n(vim%.pack%.add[^\n]*)'):gsub('URL', function() return vim.uri_from_fname(origin) end)
  return 'vim.fn.confirm = function() return 1 end\n' .. line
end

local install = publish()
local Editor = {}
Editor.__index = Editor

--- Opens job.pig in a new project. `setup` is Lua that follows the installing line.
function M.open(files, setup)
  local editor = setmetatable({ folder = vim.fn.tempname() }, Editor)
  for name, text in pairs(files) do
    editor:write(name, text)
  end
  write(home .. '/config/nvim/init.lua', install .. '\n' .. (setup or ''))
  local env = { NVIM_APPNAME = 'nvim' }
  for _, kind in ipairs({ 'config', 'data', 'state', 'cache' }) do
    env[('XDG_%s_HOME'):format(kind:upper())] = home .. '/' .. kind
  end
  local command = { vim.v.progpath, '--embed', '--headless', '-n', 'job.pig' }
  editor.channel = vim.fn.jobstart(command, { rpc = true, cwd = editor.folder, env = env })
  M.current = editor
  editor:wait('a server', "vim.lsp.get_clients({ name = 'snout', bufnr = 0 })[1] ~= nil")
  return editor
end

function Editor:write(name, text) write(self.folder .. '/' .. name, text) end

function Editor:type(keys) vim.rpcrequest(self.channel, 'nvim_input', keys) end

function Editor:get(expression)
  local value = vim.rpcrequest(self.channel, 'nvim_exec_lua', 'return ' .. expression, {})
  return value ~= vim.NIL and value
end

--- Waits until an expression is true or, if `part` is given, is text that holds it. Gives its value.
function Editor:wait(what, expression, part)
  local value
  local function holds()
    value = not vim.rpcrequest(self.channel, 'nvim_get_mode').blocking and self:get(expression)
    return value and (not part or value:find(part, 1, true) ~= nil)
  end
  if not vim.wait(PATIENCE_MS, holds, 50) then error(('never got %s, but %s'):format(what, vim.inspect(value)), 2) end
  return value
end

--- `buffer` is a Lua expression for its name or number.
function Editor:wait_for_text(buffer, part)
  return self:wait(part, ("table.concat(vim.fn.getbufline(%s, 1, '$'), '\\n')"):format(buffer), part)
end

function Editor:wait_for_results(part) return self:wait_for_text("'snout://results'", part) end

function Editor:close()
  vim.fn.jobstop(self.channel)
  vim.fn.jobwait({ self.channel })
end

return M
