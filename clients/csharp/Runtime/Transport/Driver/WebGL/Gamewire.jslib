// The browser's WebSocket, for BrowserWebSocket.cs and BrowserDriver.cs. It is ES5, which every Unity's Emscripten takes.
// Emscripten copies each member by its text, so a function can use only its arguments, globals and `gamewire`.
var GamewireLibrary = {
  $gamewire: {
    sockets: {},
    lastId: 0,
    wake: null,
    timer: 0,
    wakeInterval: 50, // milliseconds; a hidden tab stretches it to a second or a minute
    maxDatagram: 1452,
    mostQueued: 1024, // datagrams that wait to be received; the oldest are dropped
    mostBuffered: 262144, // bytes that wait to be sent; the newest are dropped
    notify: function () {
      if (gamewire.wake) {
        gamewire.wake();
      }
    },
  },

  // Calls back whenever a socket has news, and on a timer. It never does so from within one of these functions.
  GamewireStartWaking: function (callback) {
    gamewire.wake = function () {
      {{{ makeDynCall('v', 'callback') }}}();
    };
    clearInterval(gamewire.timer);
    gamewire.timer = setInterval(gamewire.notify, gamewire.wakeInterval);
  },

  GamewireStopWaking: function () {
    gamewire.wake = null;
    clearInterval(gamewire.timer);
  },

  GamewireOpen: function (address) {
    var id = ++gamewire.lastId;
    var entry = { socket: null, queue: [], opened: 0, end: 0 };
    gamewire.sockets[id] = entry;
    try {
      entry.socket = new WebSocket(UTF8ToString(address), "gamewire");
    } catch (error) {
      entry.end = -1;
      return id;
    }
    entry.socket.binaryType = "arraybuffer";
    entry.socket.onopen = function () {
      entry.opened = 1;
      gamewire.notify();
    };
    entry.socket.onmessage = function (event) {
      if (typeof event.data === "string" || event.data.byteLength > gamewire.maxDatagram) {
        return;
      }
      if (entry.queue.push(new Uint8Array(event.data)) > gamewire.mostQueued) {
        entry.queue.shift();
      }
      gamewire.notify();
    };
    entry.socket.onclose = function (event) {
      entry.end = event.code;
      gamewire.notify();
    };
    return id;
  },

  GamewireOpened: function (id) {
    return gamewire.sockets[id].opened;
  },

  // Returns 0 until the socket has ended and its queue is empty. Then it returns the close code, or -1 if the browser refused the address.
  GamewireEnd: function (id) {
    var entry = gamewire.sockets[id];
    return entry.queue.length > 0 ? 0 : entry.end;
  },

  GamewireBuffered: function (id) {
    var socket = gamewire.sockets[id].socket;
    return socket ? socket.bufferedAmount : 0;
  },

  GamewireSend: function (id, bytes, offset, count) {
    var socket = gamewire.sockets[id].socket;
    if (socket && socket.readyState === WebSocket.OPEN && socket.bufferedAmount + count <= gamewire.mostBuffered) {
      // A pointer above 2 GB comes as a negative number. The copy is for a shared heap, which a WebSocket refuses.
      var start = (bytes >>> 0) + offset;
      socket.send(HEAPU8.slice(start, start + count));
    }
  },

  // Returns the size of the oldest datagram, cut to the buffer's, or -1 if there is none.
  GamewireReceive: function (id, buffer, capacity) {
    var datagram = gamewire.sockets[id].queue.shift();
    if (!datagram) {
      return -1;
    }
    HEAPU8.set(datagram.subarray(0, capacity), buffer >>> 0);
    return Math.min(datagram.length, capacity);
  },

  // The browser still sends what it has buffered.
  GamewireClose: function (id) {
    var socket = gamewire.sockets[id].socket;
    delete gamewire.sockets[id];
    if (socket) {
      socket.onopen = null;
      socket.onmessage = null;
      socket.onclose = null;
      socket.close();
    }
  },
};

autoAddDeps(GamewireLibrary, "$gamewire");
mergeInto(LibraryManager.library, GamewireLibrary);
