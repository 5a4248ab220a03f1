import { createApp } from "vue";
import { createRouter, createWebHistory } from "vue-router";

const Order = {
  data: () => ({ order: { name: "", code: "", size: "S", gift: false, ship: "post", day: "", amount: "1", note: "" } }),
  template: `
    <input aria-label="name" v-model="order.name">
    <input aria-label="code" :value="order.code" @input="order.code = $event.target.value.toUpperCase()">
    <select aria-label="size" v-model="order.size"><option>S</option><option value="L">Large</option></select>
    <input aria-label="gift" type="checkbox" v-model="order.gift">
    <input aria-label="courier" type="radio" value="courier" v-model="order.ship">
    <input aria-label="day" type="date" v-model="order.day">
    <input aria-label="amount" type="range" v-model="order.amount">
    <textarea aria-label="note" v-model="order.note"></textarea>
    <input aria-label="frozen" :value="order.name && 'fixed'" @input="$forceUpdate()">
    <p>State: {{ Object.values(order).join() }}</p>`,
};

const People = {
  data: () => ({ people: null }),
  async mounted() {
    this.people = await (await fetch("/people.json")).json();
  },
  template: `
    <p v-if="!people">Loading…</p>
    <template v-else>
      <div @click="people.reverse()">Reverse</div>
      <ul><li v-for="(name, i) in people" :key="name">{{ name }} <button @click="people.splice(i, 1)">Keyed</button></li></ul>
      <ul><li v-for="(name, i) in people" :key="i">{{ name }} <button @click="people.splice(i, 1)">Indexed</button></li></ul>
      <p>Left: {{ people.join() }}.</p>
    </template>`,
};

const routes = [{ path: "/", component: Order }, { path: "/people", component: People }];
createApp({ template: `<RouterLink to="/people">People</RouterLink><RouterView />` })
  .use(createRouter({ history: createWebHistory(), routes }))
  .mount("#app");
