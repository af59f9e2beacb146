// What survives a reload: each program's edits, the chosen program, and the level that the user opened.
// A browser may refuse storage. The page then works on, and forgets at a reload.

/** @type {Map<string, string | null>} */
const texts = new Map();

/** @param {string} key */
export function recall(key) {
  try {
    return texts.has(key) ? texts.get(key) : localStorage.getItem("prowl." + key);
  } catch {
    return null;
  }
}

/**
 * @param {string} key
 * @param {string | null} text null to forget
 * @returns {boolean} whether it will survive a reload
 */
export function keep(key, text) {
  texts.set(key, text);
  try {
    text === null ? localStorage.removeItem("prowl." + key) : localStorage.setItem("prowl." + key, text);
    return true;
  } catch {
    return false;
  }
}

/**
 * Levels are too large for localStorage.
 * @param {IDBTransactionMode} mode
 * @param {(store: IDBObjectStore) => IDBRequest} ask
 * @returns {Promise<any>}
 */
function withDatabase(mode, ask) {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open("prowl");
    opening.onupgradeneeded = () => opening.result.createObjectStore("levels");
    opening.onerror = () => reject(opening.error);
    opening.onsuccess = () => {
      const transaction = opening.result.transaction("levels", mode);
      const request = ask(transaction.objectStore("levels"));
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(transaction.error);
      opening.result.close();
    };
  }).catch(() => undefined);
}

/** @returns {Promise<import("./runner.js").Files | undefined>} */
export const recallLevel = () => withDatabase("readonly", (store) => store.get("files"));

/** @param {import("./runner.js").Files} files */
export const keepLevel = (files) => withDatabase("readwrite", (store) => store.put(files, "files"));
