-- luacheck: ignore 122
local files = require "prowl.files"
local lfs = require "lfs"
local support = require "spec.formats.support"

describe("prowl.files", function()
  local real = { open = io.open, rename = os.rename, remove = os.remove }
  local folder

  before_each(function() folder = support.scratch_folder "files" end)

  local function restore()
    io.open, os.rename, os.remove = real.open, real.rename, real.remove
  end

  after_each(function()
    restore()
    _G.love, _G.sys = nil, nil
  end)

  -- love.filesystem, with the scratch folder as its save folder.
  local function pretend_love()
    local function open(name, mode) return io.open(folder .. "/" .. name, mode) end
    local filesystem = {}
    function filesystem.read(name)
      local file = not name:find "%.%./" and open(name, "rb")
      if not file then return nil, "Does not exist." end
      local bytes = file:read "*a"
      file:close()
      return bytes, #bytes
    end
    function filesystem.write(name, bytes)
      local file, message = open(name, "wb")
      if not file then return false, message end
      local written, failure = file:write(bytes)
      file:close()
      return written ~= nil, failure
    end
    function filesystem.getInfo(name) return filesystem.read(name) and {} end
    function filesystem.remove(name) return os.remove(folder .. "/" .. name) end
    function filesystem.createDirectory(name) lfs.mkdir(folder .. "/" .. name) end
    function filesystem.getSaveDirectory() return folder end
    _G.love = { filesystem = filesystem }
  end

  local RENAMES = {
    ["as POSIX does"] = real.rename,
    ["as Windows does"] = function(from, to)
      local existing = real.open(to)
      if existing then return existing:close() and nil, "File exists" end
      return real.rename(from, to)
    end,
    never = function() return nil, "Invalid argument" end,
  }

  -- The change to the disk with this number fails; a failing write gets half way. With `fatal` the process dies there.
  local function fail_at(number, fatal, rename)
    local function fails()
      number = number - 1
      if number == 0 and fatal then error("the power is off", 0) end
      return number == 0
    end
    os.rename = function(from, to)
      if fails() then return nil, "Permission denied" end
      return rename(from, to)
    end
    os.remove = function(path) return not (fatal and fails()) and real.remove(path) end
    io.open = function(path, mode)
      local file, message = real.open(path, mode)
      if not file or mode ~= "wb" then return file, message end
      local function write(_, bytes)
        local half = math.floor(#bytes / 2)
        file:write(bytes:sub(1, half))
        file:flush()
        if fatal and number == 1 then file:close() end -- as dying does; Windows will not rename an open file
        if fails() then return nil, "No space left on device" end
        return file:write(bytes:sub(half + 1))
      end
      return { write = write, close = function() return file:close() end }
    end
    return function() return number <= 0 end
  end

  for _, case in ipairs {
    { "io", "as POSIX does" },
    { "io", "as Windows does" },
    { "LÖVE", "as POSIX does" },
    { "LÖVE", "as Windows does" },
    { "LÖVE", "never" },
  } do
    it(
      ("leaves a whole file wherever two writes in a row fail, with %s renaming %s"):format(case[1], case[2]),
      function()
        local path, rename = folder .. "/save", RENAMES[case[2]]
        if case[1] == "LÖVE" then
          pretend_love()
          path = "save"
        end
        assert(files.write(path, "the original content"))
        local function attempt(bytes, number, fatal)
          local before, has_failed = assert(files.read(path)), fail_at(number, fatal, rename)
          local survived, written = pcall(files.write, path, bytes)
          restore()
          local after = assert(files.read(path))
          assert.is_true(after == bytes or (after == before and not (survived and written)))
          return has_failed(), written
        end
        for _, fatal in ipairs { true, false } do
          for first = 1, 7 do
            for second = 1, 9 do
              assert.same({ false, true }, { attempt("the first content", math.huge, fatal) })
              attempt("the second content", first, fatal)
              attempt("the third content", second, fatal)
            end
          end
        end
        assert.same({ false, true }, { attempt("the last content", 20, true) })
        assert.same({ "save" }, support.listing(folder))
      end
    )
  end

  it("keeps every byte", function()
    local bytes = ("\0\r\n\26\255"):rep(300000)
    assert.is_true(files.write(folder .. "/a", bytes))
    assert.is_true(files.read(folder .. "/a") == bytes)
    assert.is_true(files.write(folder .. "/a", ""))
    assert.equal("", files.read(folder .. "/a"))
  end)

  it("names the file and the cause, and leaves a folder alone #unix", function()
    local missing = folder .. "/no/a"
    assert.same({ nil, missing .. ": cannot be written: No such file or directory" }, { files.write(missing, "") })
    lfs.mkdir(folder .. "/inner")
    assert.matches("inner: .*directory", select(2, files.read(folder .. "/inner")))
    assert.matches("inner: cannot be written: .*directory", select(2, files.write(folder .. "/inner", "a")))
    assert.same({ "inner" }, support.listing(folder))
    assert.matches("zero byte", select(2, files.read "LICENSE\0.obj"))
  end)

  it("makes folders and follows '..' in LÖVE", function()
    pretend_love()
    assert.is_true(files.write("./saves/one", "a"))
    assert.equal("a", files.read "maps/../saves/one")
    assert.equal("tiles/a.json", files.beside("maps/level.json", "..\\tiles\\a.json"))
  end)

  it("tries Defold's resources first", function()
    _G.sys = { load_resource = function(name) return name == "/data/keep.obj" and "resource" or nil, "not found" end }
    assert.equal("resource", files.read "data/keep.obj")
    assert.equal("resource", files.read "/maps/../data/keep.obj")
    assert.matches("MIT", files.read "LICENSE")
  end)

  it("finds a path beside another", function()
    assert.equal("b.bin", files.beside("a.gltf", "b.bin"))
    assert.equal("maps/../b.bin", files.beside("maps/a.gltf", "../b.bin"))
    assert.equal("C:\\maps\\sub/b.bin", files.beside("C:\\maps\\a.gltf", "sub\\b.bin"))
    assert.equal("/b.bin", files.beside("maps/a.gltf", "/b.bin"))
  end)
end)
