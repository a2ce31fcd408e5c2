package dev.holdfast.host.file;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;

/** Why a file could not be used, in the words of the system's own tools. */
public final class FileErrors {
    private FileErrors() {}

    /** Java leaves the commonest causes out of the message, and names only the file. */
    public static String cause(IOException error) {
        if (error instanceof NoSuchFileException) {
            return "No such file or directory";
        } else if (error instanceof AccessDeniedException) {
            return "Permission denied";
        } else if (error instanceof FileAlreadyExistsException) {
            return "A file is in the way";
        }
        return String.valueOf(error instanceof FileSystemException about ? about.getReason() : error.getMessage());
    }
}
