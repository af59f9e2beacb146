-- The command line and its help. An option's value lands under the name that the library gives it.
local argparse = require "argparse"
local core = require "prowl.core"

local EPILOG = [[
Exit codes: 0 done; 1 a file could not be read, used or written; 2 a mistake
on the command line; 3 no path, or a warning under --strict.]]

---@param word string
---@return number?, string?
local function number(word)
  local value = tonumber(word)
  if value and value - value == 0 then return value end
  return nil, ("'%s' is not a number, such as 0.5"):format(word)
end

---@param word string
---@return number[]?, string?
local function numbers(word)
  local list = {}
  for item in (word .. ","):gmatch "([^,]*)," do
    local value = number(item)
    if not value then return nil, ("'%s' is not numbers with commas between them, such as 2,0,1.5"):format(word) end
    list[#list + 1] = value
  end
  return list
end

---@param word string
---@return table?, string?
local function cost(word)
  local name, value = word:match "^(.+)=([^=]+)$"
  local multiplier = value and value ~= "false" and number(value)
  if multiplier or value == "false" then return { name, multiplier } end
  return nil, ("'%s' is not NAME=MULTIPLIER or NAME=false"):format(word)
end

---@param command any
local function add_source_options(command)
  local function measure(name, help) return command:option(name, help):argname("N"):convert(number) end
  local function choice(name, help) return command:option(name, help):argname("NAME"):count "*" end
  command:argument("file", "A navmesh, a saved zone, a 3D level, a Tiled or LDtk map, or a grid.")
  command:flag("--json", "Print the result, or the error, as one JSON object.")
  command:flag("-q --quiet", "Print only errors.")
  command:group(
    "Reading the file",
    command
      :option("--as", "What the file is: navmesh, level, tiled, ldtk or grid. By default its content decides.")
      :argname("KIND")
      :choices { "navmesh", "level", "tiled", "ldtk", "grid" },
    command:option("--up", "The axis that points up in a mesh."):choices { "y", "z" },
    measure("--scale", "Multiply every length."),
    command:option("--node", "Read only this object of a mesh."):argname "NAME",
    measure("--weld", "Vertices this near become one."),
    measure("--inset", "How far a navmesh's maker shrank the ground."),
    measure("--dimensions", "2 drops a navmesh's up axis."),
    command:flag("--force", "Accept a navmesh that looks like a level's geometry.")
  )
  command:group(
    "Levels, maps and grids",
    measure("--radius", "The agent's radius, by which the ground is shrunk."),
    measure("--height", "3D: the agent's height."),
    measure("--step", "3D: the highest ledge that it climbs."),
    measure("--slope", "3D: the steepest ground, in degrees."),
    measure("--cell-size", "3D: the baker's resolution. Grids: a cell's side."),
    measure("--cell-height", "3D: the baker's vertical resolution."),
    command
      :option("--winding", "3D: how a floor's corners run from above: counterclockwise, clockwise or either.")
      :argname("WAY")
      :choices { "counterclockwise", "clockwise", "either" },
    measure("--threads", "3D: how many threads bake."),
    command:flag("--progress", "3D: show the progress bar even without a terminal."),
    command:option("--level", "LDtk: the level's identifier or number."):argname "NAME",
    choice("--solid", "Maps: a layer, tile or value that blocks. May be repeated."),
    command:flag("--no-solid", "Maps: nothing blocks."),
    choice("--see-through", "Maps: one that blocks movement but not sight."),
    choice("--walkable", "Maps: one that is the ground."),
    command:flag("--flip-y", "Maps: y grows upward.")
  )
end

---@param command any
---@param count integer|string how often the ends must be given
local function add_path_options(command, count)
  command:group(
    "The path",
    command:option("--from", "The start: X,Y or X,Y,Z."):argname("POINT"):convert(numbers):count(count),
    command:option("--to", "The goal."):argname("POINT"):convert(numbers):count(count),
    command:option("--method", "The search."):argname("shortest|funnel"):choices { "shortest", "funnel" },
    command:option("--snap", "How far off the mesh an end may lie."):argname("N"):convert(number),
    command:option("--clearance", "The distance kept from walls."):argname("N"):convert(number),
    command:option("--cost", "An area's or link's multiplier, or false."):argname("NAME=N"):convert(cost):count "*",
    command:flag("--partial", "Go as near as possible.")
  )
end

---@return any parser
return function()
  local parser = argparse("prowl", "Inspects, bakes, searches and draws navigation meshes.", EPILOG)
  parser:command_target("command"):help_max_width(80):help_description_margin(24)
  parser:flag("--version", "Show the version and exit."):action(function()
    print("prowl " .. core.version)
    os.exit(0)
  end)
  local function add(name, description, usage)
    return parser:command(name, description):usage(("Usage: prowl %s FILE %s"):format(name, usage)):epilog(EPILOG)
  end

  local info = add("info", "Show a zone's size, groups, repairs and warnings.", "[options]")
  info:flag("--strict", "Exit with 3 if there is a warning.")
  add_source_options(info)

  local bake = add("bake", "Turn a level, a map or a grid into a saved zone.", "-o FILE [options]")
  bake:option("-o --output", "Where to save it; - is standard output."):argname("FILE"):count(1)
  bake:flag("--index", "Include the index that makes shortest paths fast.")
  bake:option("--precision", "Round to so many decimals, or to a step such as 0.01."):argname("N"):convert(number)
  bake:option("--format", "By default obj for a name ending in .obj, or else json."):choices { "json", "obj" }
  bake:flag("--strict", "Exit with 3 if there is a warning. The zone is still saved.")
  add_source_options(bake)

  local path = add("path", "Find the shortest path between two points.", "--from POINT --to POINT [options]")
  add_path_options(path, 1)
  add_source_options(path)

  local draw = add("draw", "Draw the mesh, its groups, its links and a path as SVG.", "-o FILE [options]")
  draw:option("-o --output", "Where to save it; - is standard output."):argname("FILE"):count(1)
  draw:option("--size", "Pixels along the longer side."):argname("N"):convert(number)
  draw:option("--title", "By default the file's name."):argname "TEXT"
  draw:option("--heights", "Draw only the ground between these heights."):argname("LOW,HIGH"):convert(numbers)
  draw:flag("--no-triangles", "Leave out the triangles' edges.")
  add_path_options(draw, "0-1")
  add_source_options(draw)
  return parser
end
