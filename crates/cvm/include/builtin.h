/* Everything here is a function, declared by its row in the library's tables. */
