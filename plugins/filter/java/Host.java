import java.io.*;
import java.lang.reflect.*;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.*;
import javax.tools.*;

/** Runs a snippet for numastash. plugins/internal/interpreter describes the frames. */
class Host {
    /** The lines of the source that come from IMPORTS, before the script's. */
    static int importLines;
    static Method snippet;

    public static void main(String[] args) throws IOException {
        importLines = Integer.parseInt(args[0]);
        var requests = new DataInputStream(new BufferedInputStream(new FileInputStream("/dev/fd/3")));
        var replies = new DataOutputStream(new BufferedOutputStream(new FileOutputStream("/dev/fd/4")));
        for (int kind; (kind = requests.read()) >= 0; ) {
            byte[] content = new byte[requests.readInt()];
            requests.readFully(content);
            if (kind == 'C' || kind == 'L') {
                answer(replies, kind, content);
                continue;
            }
            for (var inputs = ByteBuffer.wrap(content); inputs.hasRemaining(); ) {
                byte[] input = new byte[inputs.getInt()];
                inputs.get(input);
                answer(replies, kind, input);
            }
        }
    }

    static void answer(DataOutputStream replies, int kind, byte[] input) throws IOException {
        byte[] reply = {};
        try {
            switch (kind) {
                case 'C', 'L' -> snippet = compile(text(input)).getMethod("apply", Object.class);
                case 'T' -> reply = bytes((String) run(snippet, text(input)));
                default -> reply = (byte[]) run(snippet, input);
            }
            replies.write('O');
        } catch (Throwable thrown) {
            String reason = explain(thrown);
            reply = bytes(reason.substring(0, Math.min(reason.length(), 2000)));
            replies.write('E');
        }
        Thread.interrupted(); // or it would fail the next event's sleep
        replies.writeInt(reply.length);
        replies.write(reply);
        replies.flush();
    }

    static String text(byte[] bytes) {
        return new String(bytes, StandardCharsets.UTF_8);
    }

    static byte[] bytes(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    /** Each event gets an object of its own, so that nothing of one reaches the next. */
    static Object run(Method apply, Object input) throws Throwable {
        try {
            Object output = apply.invoke(apply.getDeclaringClass().getConstructor().newInstance(), input);
            if (output == null) {
                throw new Mistake("the script did not set outputData");
            }
            return output;
        } catch (InvocationTargetException wrapped) {
            throw wrapped.getCause();
        }
    }

    static String explain(Throwable thrown) {
        if (thrown instanceof Mistake) {
            return thrown.getMessage();
        }
        String text = thrown + (thrown.getCause() == null ? "" : ", caused by " + thrown.getCause());
        return Arrays.stream(thrown.getStackTrace()).filter(frame -> "Snippet.java".equals(frame.getFileName()))
                .findFirst().map(frame -> place(frame.getLineNumber()) + text).orElse(text);
    }

    static String place(long line) {
        return line > importLines ? "line " + (line - importLines) + ": " : "line " + line + " of the imports: ";
    }

    /** Compiles in memory, against the class path that this JVM was started with. */
    static Class<?> compile(String source) throws Exception {
        var classes = new HashMap<String, ByteArrayOutputStream>();
        var compiler = ToolProvider.getSystemJavaCompiler();
        var files = new ForwardingJavaFileManager<JavaFileManager>(compiler.getStandardFileManager(null, null, null)) {
            @Override
            public JavaFileObject getJavaFileForOutput(Location location, String name, JavaFileObject.Kind kind, FileObject sibling) {
                return new SimpleJavaFileObject(URI.create("memory:/class"), kind) {
                    @Override
                    public OutputStream openOutputStream() {
                        return classes.computeIfAbsent(name, absent -> new ByteArrayOutputStream());
                    }
                };
            }
        };
        var file = new SimpleJavaFileObject(URI.create("memory:/Snippet.java"), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreEncodingErrors) {
                return source;
            }
        };
        var findings = new DiagnosticCollector<JavaFileObject>();
        compiler.getTask(null, files, findings, List.of("-g", "-proc:none"), null, List.of(file)).call();
        long lastLine = source.lines().count() - 1; // of the script, where a missing brace belongs
        for (var finding : findings.getDiagnostics()) {
            if (finding.getKind() == Diagnostic.Kind.ERROR) {
                throw new Mistake(place(Math.min(finding.getLineNumber(), lastLine))
                        + finding.getMessage(Locale.ROOT).replaceAll("\\s*location:.*", "").replaceAll("\\s+", " "));
            }
        }
        return new ClassLoader(ClassLoader.getSystemClassLoader()) {
            @Override
            protected Class<?> findClass(String name) throws ClassNotFoundException {
                if (!classes.containsKey(name)) {
                    throw new ClassNotFoundException(name);
                }
                byte[] code = classes.get(name).toByteArray();
                return defineClass(name, code, 0, code.length);
            }
        }.loadClass("Snippet");
    }

    static class Mistake extends Exception {
        Mistake(String message) {
            super(message);
        }
    }
}
