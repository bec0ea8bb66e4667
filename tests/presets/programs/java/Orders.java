package presets;

/** What the comparison asks of a Java program, and how the program answers. */
final class Orders {
    interface Sender {
        void send(byte[] body) throws Exception;
    }

    static void publish(Sender sender) throws InterruptedException {
        long start = System.currentTimeMillis();
        int number = 0;
        for (String due : System.getenv("TIMES").split(" ")) {
            Thread.sleep(Math.max(0, start + milliseconds(due) - System.currentTimeMillis()));
            String id = "shop/" + ++number;
            System.out.println("produced " + id);
            try {
                sender.send(("{\"id\": \"" + id + "\"}").getBytes());
            } catch (Exception error) {
                System.out.println("failed " + id);
            }
        }
    }

    static void handle(byte[] body) {
        String id = new String(body).split("\"")[3];
        try {
            Thread.sleep(milliseconds(System.getenv("WORK")));
        } catch (InterruptedException error) {
            throw new IllegalStateException(error);
        }
        if (id.equals(System.getenv("POISON"))) throw new IllegalStateException("the handler failed");
        System.out.println("processed " + id);
    }

    private static long milliseconds(String seconds) {
        return Math.round(Double.parseDouble(seconds) * 1000);
    }
}
