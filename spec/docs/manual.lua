-- Reading the manual and the source, for the specs that keep them true.
local manual = {}

function manual.read(path)
  local file = assert(io.open(path, "rb"))
  local text = file:read "*a"
  file:close()
  return text
end

-- The files that a shell pattern matches.
function manual.files(pattern)
  local pipe, paths = assert(io.popen("ls " .. pattern)), {}
  for path in pipe:lines() do
    paths[#paths + 1] = path
  end
  pipe:close()
  return paths
end

return manual
