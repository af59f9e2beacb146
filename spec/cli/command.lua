-- Runs bin/prowl in the interpreter that runs the specs, with files in a scratch folder.
local command = {}

local first = 0
while arg[first - 1] do
  first = first - 1
end
local interpreter = arg[first]

local function quote(word) return "'" .. word:gsub("'", "'\\''") .. "'" end

function command.read(path)
  local file = io.open(path, "rb")
  if not file then return nil end
  local content = file:read "*a"
  file:close()
  return content
end

function command.open_scratch()
  command.scratch = os.tmpname()
  os.remove(command.scratch)
  os.execute("mkdir " .. quote(command.scratch))
end

function command.close_scratch() os.execute("rm -r " .. quote(command.scratch)) end

-- The path of a scratch file, which is written if there is content.
function command.file(name, content)
  local path = command.scratch .. "/" .. name
  if content then
    local file = assert(io.open(path, "wb"))
    file:write(content)
    file:close()
  end
  return path
end

-- Gives the exit code, the output and the errors.
function command.run(...)
  local words = { quote(interpreter), "bin/prowl" }
  for _, word in ipairs { ... } do
    words[#words + 1] = quote(word)
  end
  local output, errors, code = command.file "output", command.file "errors", command.file "code"
  os.execute(("%s >%s 2>%s; echo $? >%s"):format(table.concat(words, " "), quote(output), quote(errors), quote(code)))
  return tonumber(command.read(code)), command.read(output), command.read(errors)
end

return command
