-- Public levels and queries that cannot ship with Prowl. PROWL_CORPUS names their folder.
local root = os.getenv "PROWL_CORPUS"
local corpus = { present = root ~= nil and root ~= "" }

function corpus.path(name) return root .. "/" .. name end

-- The last five numbers of each line of a .paths or .scen file: start, goal and shortest length.
function corpus.queries(file)
  local queries = {}
  for line in io.lines(file) do
    local a, b, c, d, length = line:match "(%S+)%s+(%S+)%s+(%S+)%s+(%S+)%s+(%S+)%s*$"
    if a then queries[#queries + 1] = { tonumber(a), tonumber(b), tonumber(c), tonumber(d), tonumber(length) } end
  end
  return queries
end

return corpus
